<?xml version="1.0" encoding="UTF-8"?>
<!-- A guest's link that holds no form: the <instance> that they started, or <completed>, <lapsed>, <expired> or <unknown>. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="form.xsl"/>

  <xsl:template match="screen" mode="head">
    <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'form.css'"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen[instance]" mode="lead">
    Your reference is <span class="mono"><xsl:value-of select="instance/@wfid"/></span>
  </xsl:template>

  <xsl:template match="screen[instance]" mode="actions">
    <xsl:call-template name="state"><xsl:with-param name="state" select="instance/@state"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:apply-templates select="instance | completed | lapsed | expired | unknown" mode="guest"/>
  </xsl:template>

  <xsl:template match="instance" mode="guest">
    <xsl:apply-templates select="activity" mode="guest"/>
    <xsl:choose>
      <xsl:when test="results/*">
        <xsl:for-each select="results[field]">
          <div class="card stack">
            <xsl:call-template name="members"><xsl:with-param name="nodes" select="field"/></xsl:call-template>
          </div>
        </xsl:for-each>
        <xsl:apply-templates select="results/group" mode="card"/>
      </xsl:when>
      <xsl:when test="@state = 'completed'"><p class="card">This is finished. There is nothing more for you to do.</p></xsl:when>
      <xsl:when test="@state = 'cancelled'"><p class="card">This has been cancelled.</p></xsl:when>
      <xsl:when test="not(activity)"><p class="card">We are working on it. There is nothing for you to do just now.</p></xsl:when>
    </xsl:choose>
    <p class="muted">Bookmark this page to come back to it. Anyone who has its address can open it, so keep that to yourself.</p>
    <xsl:if test="@expires">
      <p class="muted">
        <xsl:text>This page expires </xsl:text>
        <xsl:call-template name="time"><xsl:with-param name="at" select="@expires"/></xsl:call-template>
        <xsl:text>. Save what you want to keep.</xsl:text>
      </p>
    </xsl:if>
  </xsl:template>

  <xsl:template match="activity" mode="guest">
    <section class="card spread">
      <div>
        <h2><xsl:value-of select="@label"/></h2>
        <p class="muted">
          <xsl:if test="@subject"><xsl:value-of select="@subject"/> · </xsl:if>
          <xsl:text>Due </xsl:text>
          <xsl:call-template name="time"><xsl:with-param name="at" select="@due"/></xsl:call-template>
        </p>
      </div>
      <a class="button primary" href="{@link}">Continue<span class="visually-hidden"> with <xsl:value-of select="@label"/></span></a>
    </section>
  </xsl:template>

  <xsl:template match="completed" mode="guest">
    <xsl:call-template name="notice">
      <xsl:with-param name="kind" select="'success'"/>
      <xsl:with-param name="text" select="'We have received your entries. You can close this page.'"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="lapsed" mode="guest">
    <div class="card stack">
      <p>The time for this step has run out, or it is no longer needed.</p>
      <xsl:choose>
        <xsl:when test="@home"><p><a class="button primary" href="{@home}">See where things stand</a></p></xsl:when>
        <xsl:otherwise><p class="muted">If you still want to answer, ask whoever sent you the link for a new one.</p></xsl:otherwise>
      </xsl:choose>
    </div>
  </xsl:template>

  <xsl:template match="expired" mode="guest">
    <div class="card stack">
      <p>This matter was closed some time ago, and its page is no longer shown.</p>
      <p class="muted">If you still need something from it, please get in touch with us.</p>
    </div>
  </xsl:template>

  <xsl:template match="unknown" mode="guest">
    <div class="card stack">
      <p>It may be incomplete, or a newer link may have replaced it.</p>
      <p class="muted">Check that you have copied all of it, or ask whoever sent it for a new one.</p>
    </div>
  </xsl:template>
</xsl:stylesheet>

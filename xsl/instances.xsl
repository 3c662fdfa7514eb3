<?xml version="1.0" encoding="UTF-8"?>
<!-- The console's first screen: the instances, newest first, with a search. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="lead">Every workflow that has been started, newest first.</xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="console-tabs"/>
    <xsl:apply-templates select="filter"/>
    <xsl:choose>
      <xsl:when test="instance">
        <div class="card flush">
          <table class="table">
            <thead>
              <tr>
                <th scope="col">Instance</th>
                <th scope="col">State</th>
                <th scope="col">Waiting for</th>
                <th scope="col">Started by</th>
                <th scope="col">Started</th>
              </tr>
            </thead>
            <tbody><xsl:apply-templates select="instance"/></tbody>
          </table>
        </div>
      </xsl:when>
      <xsl:when test="filter/@* or paging/@first">
        <xsl:call-template name="empty">
          <xsl:with-param name="icon" select="'search'"/>
          <xsl:with-param name="title" select="'No instance matches'"/>
          <xsl:with-param name="text"><a href="/console">Show all instances</a></xsl:with-param>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise>
        <xsl:call-template name="empty">
          <xsl:with-param name="title" select="'Nothing has been started yet'"/>
          <xsl:with-param name="text"><a href="/workflows">Start a workflow</a></xsl:with-param>
        </xsl:call-template>
      </xsl:otherwise>
    </xsl:choose>
    <xsl:apply-templates select="paging"/>
  </xsl:template>

  <xsl:template match="filter">
    <form class="toolbar" method="get" action="/console" role="search">
      <div class="field grow">
        <label for="q">Instance ID</label>
        <input id="q" name="q" type="search" value="{@q}" placeholder="Any part of it"/>
      </div>
      <div class="field">
        <label for="wftype">Workflow</label>
        <select id="wftype" name="wftype">
          <option value="">All</option>
          <xsl:for-each select="../process">
            <option value="{@wftype}">
              <xsl:if test="@wftype = ../filter/@wftype"><xsl:attribute name="selected">selected</xsl:attribute></xsl:if>
              <xsl:value-of select="@label"/>
            </option>
          </xsl:for-each>
          <xsl:if test="@wftype and not(@wftype = ../process/@wftype)">
            <option value="{@wftype}" selected="selected"><xsl:value-of select="@wftype"/></option>
          </xsl:if>
        </select>
      </div>
      <div class="field">
        <label for="state">State</label>
        <select id="state" name="state">
          <option value="">All</option>
          <xsl:call-template name="state-option"><xsl:with-param name="label" select="'Running'"/></xsl:call-template>
          <xsl:call-template name="state-option"><xsl:with-param name="label" select="'Suspended'"/></xsl:call-template>
          <xsl:call-template name="state-option"><xsl:with-param name="label" select="'Completed'"/></xsl:call-template>
          <xsl:call-template name="state-option"><xsl:with-param name="label" select="'Cancelled'"/></xsl:call-template>
        </select>
      </div>
      <div class="field">
        <label for="starter">Started by</label>
        <input id="starter" name="starter" value="{@starter}" size="12"/>
      </div>
      <label class="choice">
        <input type="checkbox" name="incidents" value="true">
          <xsl:if test="@incidents"><xsl:attribute name="checked">checked</xsl:attribute></xsl:if>
        </input>
        <xsl:text>With incidents</xsl:text>
      </label>
      <button class="button">Search</button>
    </form>
  </xsl:template>

  <xsl:template name="state-option">
    <xsl:param name="label"/>
    <xsl:variable name="value" select="translate($label, 'RSC', 'rsc')"/>
    <option value="{$value}">
      <xsl:if test="@state = $value"><xsl:attribute name="selected">selected</xsl:attribute></xsl:if>
      <xsl:value-of select="$label"/>
    </option>
  </xsl:template>

  <xsl:template match="instance">
    <xsl:variable name="process" select="../process[@wftype = current()/@wftype]"/>
    <tr>
      <td class="primary">
        <a href="{@href}"><xsl:value-of select="@wfid"/></a>
        <span class="sub"><xsl:value-of select="$process/@label | @wftype[not($process)]"/></span>
      </td>
      <td data-label="State">
        <span class="cluster">
          <xsl:apply-templates select="@state"/>
          <xsl:if test="@incidents"><span class="badge danger">Incident</span></xsl:if>
        </span>
      </td>
      <td data-label="Waiting for">
        <xsl:apply-templates select="activity[position() &lt;= 3]/@label" mode="list"/>
        <xsl:if test="activity[4]"> and more</xsl:if>
        <xsl:if test="@timer and not(activity)">
          <span>A timer, <xsl:apply-templates select="@timer" mode="ago"/></span>
        </xsl:if>
      </td>
      <td data-label="Started by"><xsl:apply-templates select="@starter" mode="person"/></td>
      <td data-label="Started" class="nowrap"><xsl:apply-templates select="@started" mode="ago"/></td>
    </tr>
  </xsl:template>
</xsl:stylesheet>

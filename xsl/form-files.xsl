<?xml version="1.0" encoding="UTF-8"?>
<!-- Part of form.xsl: attachments. A field's <file> is an upload if the field has a value, and else the present file. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:template match="field[@control = 'file']" mode="control">
    <xsl:variable name="limit">
      <xsl:call-template name="size"><xsl:with-param name="bytes" select="/screen/post/@file-limit"/></xsl:call-template>
    </xsl:variable>
    <xsl:choose>
      <xsl:when test="string(@value)">
        <label class="choice">
          <input type="checkbox" name="m:file:{@name}" value="{@value}" checked="checked"/>
          <span class="verbatim">Send <xsl:value-of select="file/name"/><xsl:apply-templates select="file/size" mode="form"/></span>
        </label>
      </xsl:when>
      <xsl:when test="file">
        <p><xsl:apply-templates select="." mode="value"/></p>
        <xsl:if test="@removable">
          <label class="choice">
            <input type="checkbox" name="m:clear:{@name}" value="true">
              <xsl:if test="@removed"><xsl:attribute name="checked">checked</xsl:attribute></xsl:if>
            </input>
            <span>Remove this file</span>
          </label>
        </xsl:if>
      </xsl:when>
    </xsl:choose>
    <input type="file" data-limit="{/screen/post/@file-limit}" data-too-large="The file is over the limit of {$limit}">
      <xsl:copy-of select="@id | @name"/>
      <xsl:attribute name="aria-describedby"><xsl:value-of select="concat(@id, '-limit ', @id, '-notes')"/></xsl:attribute>
      <xsl:if test="fault"><xsl:attribute name="aria-invalid">true</xsl:attribute></xsl:if>
    </input>
    <p class="help" id="{@id}-limit">
      <xsl:if test="file">A new file replaces this one. </xsl:if>
      <xsl:value-of select="concat('At most ', $limit, '.')"/>
    </p>
  </xsl:template>

  <xsl:template match="field[@control = 'file' and file]" mode="value">
    <span class="attachment">
      <xsl:call-template name="icon"><xsl:with-param name="name" select="'file'"/></xsl:call-template>
      <span>
        <xsl:choose>
          <!-- A download gives the file that the activity opened with, which is neither side of a conflict. -->
          <xsl:when test="ancestor::conflict"><span class="verbatim"><xsl:value-of select="file/name"/></span></xsl:when>
          <xsl:otherwise><a href="{/screen/@path}/files/{@name}"><xsl:value-of select="file/name"/></a></xsl:otherwise>
        </xsl:choose>
        <xsl:apply-templates select="file/size" mode="form"/>
      </span>
    </span>
  </xsl:template>

  <xsl:template match="file/size" mode="form">
    <xsl:text> </xsl:text>
    <span class="muted nowrap">(<xsl:call-template name="size"><xsl:with-param name="bytes" select="."/></xsl:call-template>)</span>
  </xsl:template>
</xsl:stylesheet>
